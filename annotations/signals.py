from django.dispatch import Signal

# Sent with `recording`, inside the transaction that stored what an automatic pass found in it.
narrated = Signal()
