"""Seeds a new database in the working folder, and serves the admin at the address in the first argument."""

import os
import shutil
import sys

import django
from django.core.management import call_command

os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
django.setup()
call_command("migrate", run_syncdb=True, verbosity=0)

from django.contrib.auth.models import User
from shop.models import Customer, Order, Product, Tag

User.objects.create_superuser("admin", password="trial-password")
for name in ["Export", "Retail", "Wholesale"]:
    Tag.objects.create(name=name)
for name in ["Bolt M6", "Bolt M60", "Washer"]:
    Product.objects.create(name=name)
for name in ["Acme", "Acme Europe", "Globex", "Initech", "Umbrella"]:
    Customer.objects.create(name=name)
for number in [12, 125, 126]:
    Order.objects.create(pk=number, customer=Customer.objects.get(name="Globex"), due="2026-01-15")
shutil.copy("shop.sqlite3", "seeded.sqlite3")

call_command("runserver", sys.argv[1], use_reloader=False)
