"""Any model that litellm can reach. Importing this takes seconds."""

import logging
import os

# litellm reads these as it is imported. Without them it downloads tables and loads `.env`.
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
os.environ["LITELLM_OFFLINE_MODE"] = "true"
os.environ["LITELLM_MODE"] = "PRODUCTION"

import litellm

from adapters.models.hosted.model import HostedModel

litellm.suppress_debug_info = True
litellm.turn_off_message_logging = True
# These log requests and replies, which hold members' text, and some of it to standard output.
for _name in ("LiteLLM", "LiteLLM Router", "LiteLLM Proxy", "openai", "openai._base_client"):
    logging.getLogger(_name).disabled = True

__all__ = ["HostedModel"]
