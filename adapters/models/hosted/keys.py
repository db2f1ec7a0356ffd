"""Which variables a provider reads its credentials from."""

import litellm

from adapters.models.hosted.endpoint import Endpoint


def unset_variables(model: str) -> list[str]:
    """Those that the environment lacks. An unknown model raises `InputError`."""
    Endpoint(model, None, timeout_seconds=1, variables="POLQUAD")
    names: list[str] = litellm.validate_environment(model)["missing_keys"]
    # litellm lists a key's other spellings too, and the server's URL is a setting of ours.
    keys = [name for name in names if name.endswith("_API_KEY")]
    own = [name for name in keys if name.startswith(model.partition("/")[0].upper())]
    return (own or keys)[:1] + [n for n in names if not n.endswith(("_API_KEY", "_API_BASE"))]
