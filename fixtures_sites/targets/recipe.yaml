url: http://127.0.0.1:8000/recipe-of-the-day
examples:
  - name: Red lentil soup
    servings: 4
    ingredients: [250 g red lentils, "1 onion, chopped", 2 carrots, 1 litre vegetable stock]
    nutrition: {calories: 310}
