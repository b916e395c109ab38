from enum import IntEnum

class Sign(IntEnum):
    JAVA_PLACE = 1
    DOTTED_CALL = 2
    PYTHON_LINE = 4
    GO_PLACE = 8
    LINE_AND_COLUMN = 16
    NATIVE_FRAME = 32
    PLACEHOLDER = 64
    REDACTED = 128
    UNSPACED_MENTION = 256

def signs_in(text: str) -> int: ...
