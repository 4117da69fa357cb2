url: http://127.0.0.1:8000/news/lead-story
goal: The lead story's headline, author and date
schema:
  type: object
  required: [headline, author, published]
  properties:
    headline: {type: string}
    author: {type: string}
    published: {type: string, format: date}
