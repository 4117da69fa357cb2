"""Serves a django-oscar shop on a free loopback port, and prints the port. Run it with the front-ends' Python.

Its argument is a folder that holds `products.json`, and takes the shop's files.
"""

import json
import sys
from pathlib import Path

import django
import oscar
from django.conf import settings
from oscar import defaults

# Oscar's base template asks a CDN for jQuery. This one uses the copy that Oscar ships.
BASE = """{% extends "oscar/base.html" %}{% load static %}
{% block cdn_scripts %}<script src="{% static "oscar/js/jquery/jquery.min.js" %}"></script>{% endblock %}"""
REVIEWED = "2025-06-17T04:10Z"
"""Its hour equals a rating, which a rule must not be misled by."""
urlpatterns = []


def configure(folder):
    (folder / "oscar").mkdir()
    (folder / "oscar" / "base.html").write_text(BASE)
    processors = [
        "django.template.context_processors.request",
        "django.template.context_processors.i18n",
        "django.contrib.auth.context_processors.auth",
        "oscar.apps.search.context_processors.search_form",
        "oscar.core.context_processors.metadata",
    ]
    templates = {"DIRS": [folder], "APP_DIRS": True, "OPTIONS": {"context_processors": processors}}
    oscar_settings = {name: value for name, value in vars(defaults).items() if name.isupper()}
    del oscar_settings["HAYSTACK_SIGNAL_PROCESSOR"]  # the products are indexed once, when all are there
    settings.configure(
        **oscar_settings | {"OSCAR_SHOP_NAME": "Chandlery", "OSCAR_PRODUCTS_PER_PAGE": 6},
        SECRET_KEY="test",
        DEBUG_PROPAGATE_EXCEPTIONS=True,
        ALLOWED_HOSTS=["127.0.0.1"],
        ROOT_URLCONF="__main__",
        SITE_ID=1,
        TIME_ZONE="UTC",
        LANGUAGE_CODE="en-gb",
        LANGUAGES=[("en-gb", "English")],
        STATIC_URL="/static/",
        MEDIA_URL="/static/media/",
        MEDIA_ROOT=folder,
        STATICFILES_DIRS=[("media", folder)],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / "shop.db"}},
        INSTALLED_APPS=[*oscar.INSTALLED_APPS, "sorl.thumbnail"],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
            "oscar.apps.basket.middleware.BasketMiddleware",
        ],
        HAYSTACK_CONNECTIONS={
            "default": {"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": str(folder / "index")}
        },
        TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", **templates}],
    )
    django.setup()


def fill(products):
    from django.apps import apps
    from django.core.management import call_command
    from django.db import connection
    from oscar.apps.catalogue.categories import create_from_breadcrumbs
    from oscar.apps.catalogue.models import Product, ProductClass
    from oscar.apps.partner.models import Partner

    # Making the tables from the models is many times faster than running Oscar's migrations.
    settings.MIGRATION_MODULES = {app.label: None for app in apps.get_app_configs()}
    connection.cursor().execute("pragma synchronous = off")
    call_command("migrate", run_syncdb=True, verbosity=0)
    kind, partner = ProductClass.objects.create(name="Gear"), Partner.objects.create(name="Quay")
    category, made = create_from_breadcrumbs("Boats > Deck"), []
    for one in products:
        product = Product.objects.create(
            product_class=kind, title=one["title"], upc=one["code"], description=f"{one['title']}, made to last."
        )
        product.categories.add(category)
        product.stockrecords.create(
            partner=partner, partner_sku=one["code"], price=str(one["price"]), num_in_stock=one["stock"]
        )
        for score in one["scores"]:
            product.reviews.create(score=score, title="As described", body="It came quickly.", name="Kim", status=1)
        product.reviews.update(date_created=REVIEWED)
        for other in made[-2:]:
            product.primary_recommendations.create(recommendation=other)
        made.append(product)
    call_command("update_index", verbosity=0)


def serve():
    from django.apps import apps
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.servers.basehttp import run
    from django.core.wsgi import get_wsgi_application
    from django.urls import include, path

    urlpatterns.append(path("", include(apps.get_app_config("oscar").urls[0])))
    shop = StaticFilesHandler(get_wsgi_application())
    run("127.0.0.1", 0, shop, threading=True, on_bind=lambda port: print(port, flush=True))


if __name__ == "__main__":
    configure(Path(sys.argv[1]))
    fill(json.loads(Path(sys.argv[1], "products.json").read_text()))
    serve()
