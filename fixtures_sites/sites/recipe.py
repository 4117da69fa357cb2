"""A recipe in microdata, with an array and a nested object."""

from dataclasses import replace

from fixtures_sites.pages import Brand, Part, json_ld
from fixtures_sites.site import HEALED, OK

PATH = "/recipe-of-the-day"
BRAND = Brand("Small Kitchen", "#3f7d20", ("Recipes", "Seasons", "Techniques", "About"))
FIRST = {
    "name": "Red lentil soup",
    "servings": 4,
    "ingredients": ["250 g red lentils", "1 onion, chopped", "2 carrots", "1 litre vegetable stock"],
    "nutrition": {"calories": 310},
}
LATER = {
    "name": "Leek and potato bake",
    "servings": 6,
    "ingredients": ["3 leeks, sliced", "900 g potatoes", "200 ml cream", "80 g cheddar", "1 pinch of nutmeg"],
    "nutrition": {"calories": 425},
}
METHOD = "<h2>Method</h2><ol><li>Prepare the vegetables.</li><li>Cook gently until soft.</li><li>Season.</li></ol>"


def microdata(record):
    items = "".join(f'<li itemprop="recipeIngredient">{item}</li>' for item in record["ingredients"])
    return f"""<article itemscope itemtype="https://schema.org/Recipe"><h1 itemprop="name">{record["name"]}</h1>
      <p>Serves <span itemprop="recipeYield">{record["servings"]}</span> ·
        <span itemprop="nutrition" itemscope itemtype="https://schema.org/NutritionInformation">
          <span itemprop="calories">{record["nutrition"]["calories"]} calories</span></span></p>
      <h2>Ingredients</h2><ul>{items}</ul>{METHOD}</article>"""


def plain(record):
    items = "".join(f'<div class="need">{item}</div>' for item in record["ingredients"])
    return f"""<div class="dish"><h1>{record["name"]}</h1>
      <dl><dt>Servings</dt><dd>{record["servings"]}</dd><dt>Calories</dt><dd>{record["nutrition"]["calories"]}</dd></dl>
      <section><h2>Ingredients</h2><div>{items}</div></section><section>{METHOD}</section></div>"""


def linked_data(record):
    nutrition = {"@type": "NutritionInformation", "calories": f"{record['nutrition']['calories']} calories"}
    recipe = {"name": record["name"], "recipeYield": record["servings"], "recipeIngredient": record["ingredients"]}
    return json_ld({"@type": "Recipe", **recipe, "nutrition": nutrition})


def version(record, layout, outcomes, head=""):
    return replace(BRAND, title=record["name"]).version(Part(layout(record)), [record], outcomes, head)


VERSIONS = {
    "original": version(FIRST, microdata, OK),
    "new-recipe": version(LATER, microdata, OK),
    "json-ld": version(LATER, plain, HEALED, linked_data(LATER)),
    "no-microdata": version(LATER, plain, HEALED),
}
