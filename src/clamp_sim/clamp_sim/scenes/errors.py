"""What is wrong with a scene, apart from where its file says it."""


class SceneValueError(Exception):
    """`keys` lead to the value at fault, as in ("things", "apple", "at"). The reader adds file and line."""

    def __init__(self, message: str, *keys: str) -> None:
        super().__init__(message)
        self.keys = keys
