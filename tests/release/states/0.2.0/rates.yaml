url: http://127.0.0.1:44465/rates
goal: The buying and selling rate of each currency
schema:
  type: array
  items:
    type: object
    required: [currency, buy, sell]
    properties:
      currency: {type: string, pattern: "^[A-Z]{3}$"}
      buy: {type: number}
      sell: {type: number}
key: [currency]
output: {path: changes.jsonl, changes_only: true}
