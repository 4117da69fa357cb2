url: http://127.0.0.1:8000/opinions
goal: Every recent opinion, with its docket number, filing date and PDF
schema:
  type: array
  items:
    type: object
    required: [docket, case, filed, pdf]
    properties:
      docket: {type: string}
      case: {type: string, description: The name of the case}
      filed: {type: string, format: date}
      pdf: {type: string, format: uri}
examples:
  - {docket: 25-1654, case: Harlow Mills LLC v. Dunmore, filed: "2026-03-24", pdf: /files/25-1654.pdf}
key: [docket]
