"""A tabletop robot, and a GPT that drives it. Only `Policy` starts TensorFlow."""

from typing import TYPE_CHECKING, Any

from hodl.robot.tabletop import Tabletop

if TYPE_CHECKING:
    from hodl.robot.policy import Policy

__all__ = ["Policy", "Tabletop"]


def __getattr__(name: str) -> Any:
    if name == "Policy":
        from hodl.robot.policy import Policy

        return Policy
    raise AttributeError(f"module 'hodl.robot' has no attribute {name!r}")
