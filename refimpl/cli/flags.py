"""The library's messages name its arguments. On the command line, they name the options."""

import re

_NAMES = "categorical|decimal|drop|encoding|features|group|missing|numeric|target"
_ARGUMENT = re.compile(rf"(?<= )({_NAMES})=(?![\w\[{{])")
_WHOLE = {
    "groups=False": "--no-groups",
    "header=True": "--header yes",
    "through with_indicators": "through --missing-indicators",
}


def as_flags(text: str) -> str:
    """`pass missing='<5'` becomes `pass --missing '<5'`."""
    for argument, flag in _WHOLE.items():
        text = text.replace(argument, flag)

    def flag_for(found: re.Match[str]) -> str:
        has_value = text[found.end() : found.end() + 1] in ("'", '"')
        return f"--{found[1]} " if has_value else f"--{found[1]}"

    return _ARGUMENT.sub(flag_for, text)
