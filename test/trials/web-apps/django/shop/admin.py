from django.contrib import admin

from .models import Customer, Line, Order


@admin.register(Customer)
class CustomerAdmin(admin.ModelAdmin):
    list_display = ["name", "email", "tier", "since", "active"]
    search_fields = ["name"]
    ordering = ["name"]


class LineInline(admin.TabularInline):
    model = Line
    extra = 1


@admin.register(Order)
class OrderAdmin(admin.ModelAdmin):
    list_display = ["__str__", "customer", "due", "status"]
    list_editable = ["status"]
    autocomplete_fields = ["customer"]
    inlines = [LineInline]
