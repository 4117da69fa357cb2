url: http://127.0.0.1:33795/pricing
goal: Every plan with its monthly price
schema:
  type: array
  items:
    type: object
    required: [plan, price]
    properties:
      plan: {type: string}
      price: {type: number}
examples:
  - {plan: Starter, price: 29}
  - {plan: Pro, price: 79}
key: [plan]
