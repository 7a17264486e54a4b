from django.db import models


class Tag(models.Model):
    name = models.CharField(max_length=40)

    def __str__(self):
        return self.name


class Customer(models.Model):
    name = models.CharField(max_length=80)
    email = models.EmailField(blank=True)
    tier = models.CharField(max_length=10, default="free", choices={"free": "Free", "pro": "Pro", "plus": "Pro Plus"})
    since = models.DateField(null=True, blank=True)
    active = models.BooleanField(default=True)
    tags = models.ManyToManyField(Tag, blank=True)
    notes = models.TextField(blank=True)

    def __str__(self):
        return self.name


class Product(models.Model):
    name = models.CharField(max_length=80)

    def __str__(self):
        return self.name


class Order(models.Model):
    customer = models.ForeignKey(Customer, models.CASCADE)
    due = models.DateField()
    status = models.CharField(max_length=10, default="open", choices={"open": "Open", "paid": "Paid", "sent": "Sent"})

    def __str__(self):
        return f"Order {self.pk}"


class Line(models.Model):
    order = models.ForeignKey(Order, models.CASCADE)
    product = models.ForeignKey(Product, models.CASCADE)
    quantity = models.PositiveIntegerField()
