"""Amounts are whole cents, so that sums are exact."""


def add_tip(amount, percent):
    """The amount with its tip, to the nearest cent."""
    return amount + (amount * percent + 50) // 100


def format_amount(amount):
    """1250 becomes "$12.50"."""
    dollars, cents = divmod(amount, 100)
    return f"${dollars}.{cents}"
