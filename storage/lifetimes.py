"""How long things are kept. A case's text follows its community's policy instead."""

from datetime import timedelta

REQUEST_LIFETIME = timedelta(hours=24)
PENDING_LIFETIME = timedelta(days=7)
# Long enough to look back over a whole month.
RECEIPT_LIFETIME = timedelta(days=35)
CACHE_LIFETIME = timedelta(days=35)
# From the end of the incident.
NOTICE_LIFETIME = timedelta(days=35)
AUDIT_LIFETIME = timedelta(days=365)
# How long a community has to add the bot again.
REMOVAL_GRACE = timedelta(days=7)
