"""Reinforced calibration: reweights a writer's next tokens towards the political centre."""

from adapters.models.steering.steerer import Steerer

__all__ = ["Steerer"]
