url: http://127.0.0.1:36381/gear/ridgeline-lantern
schema:
  type: object
  required: [name, sku, price, in_stock, image]
  properties:
    name: {type: string}
    sku: {type: string}
    price: {type: number}
    in_stock: {type: boolean}
    image: {type: string, format: uri}
examples:
  - {name: Ridgeline Lantern, sku: FO-20418, price: 42, in_stock: true, image: /media/lantern.svg}
heal: approve
