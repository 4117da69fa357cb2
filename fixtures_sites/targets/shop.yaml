url: http://127.0.0.1:8000/kaffee
schema:
  type: array
  items:
    type: object
    required: [name, price, in_stock, link]
    properties:
      name: {type: string}
      price: {type: number}
      in_stock: {type: boolean}
      link: {type: string, format: uri}
selectors:
  record: .product
  fields: {name: .name, price: .price, in_stock: .stock, link: "a::attr(href)"}
