import os


def knob(name: str, value: float) -> float:
    return float(os.environ.get("K_" + name, value))
