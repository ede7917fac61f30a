"""---
title: Reference
description: Every public name, after `import mstr_nb as ms`.
toc-depth: 3
from: markdown-smart
---"""

import inspect
import re
from functools import cached_property
from itertools import chain

import mstr_nb as ms
from mstr_nb.results.plots import Plots

# A public name that is in no section goes under "Other".
SECTIONS = {
    "Models": ["SwitchingRegression", "MSTR", "HMBB", "SwitchingRegressor"],
    "Chains": ["Markov", "ChangePoint"],
    "Priors": ["SoftParafac", "Bridge", "Normal"],
    "Noise": ["Gaussian", "StudentT"],
    "Results": ["Fit", "Summary", "Estimate", "Forecast", "load"],
    "Choosing and testing": ["compare", "select", "Comparison", "backtest", "Backtest"],
    "Data": ["lag_tensor", "datasets", "simulate", "tensors"],
    "Errors and warnings": ["InputError", "DataWarning", "ConvergenceWarning", "ReliabilityWarning"],
}
BLOCK = re.compile(r"^(Parameters|Attributes|Returns)\n-+\n((?:.+\n?)+)", re.MULTILINE)


def as_list(block):
    "A docstring's block of parameters as a Markdown list."
    items = []
    for entry in re.split(r"\n(?=\S)", block[2].strip()):
        first, _, rest = entry.partition("\n")
        names, _, text = first.partition(":")
        if text and rest and len(first) < 90:  # a type on the first line, and not wrapped text
            text = f"*{text.strip()}*."
        label = ", ".join(f"`{name.strip()}`" for name in names.split(","))
        items.append(f"- {label}: {' '.join(f'{text} {rest}'.split())}" if text or rest else f"- {first}")
    return f"**{block[1]}**\n\n" + "\n".join(items) + "\n"


def signature(name, function):
    "The call, without annotations, wrapped to the page."
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name not in ("self", "unknown") and not each.name.startswith("_")
    ]
    return f"```{{.python .signature}}\n{name}{inspect.Signature(parameters)}\n```\n"


def entry(name, value, depth, call=None):
    "Print the heading, the call and the docstring of one name."
    text = inspect.getdoc(value)
    if not text or text.startswith(f"{name}("):
        raise ValueError(f"{name} is public but has no docstring.")
    print(f"{'#' * depth} `{name}` {{#{name}}}\n")
    if call:
        print(signature(call, value))
    print(BLOCK.sub(as_list, text) + "\n")


def members(name, owner):
    "Print the public methods and properties that a class defines."
    variable = name.lower().replace("switchingregression", "model")
    for member, value in vars(owner).items():
        if member.startswith("_") or member in getattr(owner, "__dataclass_fields__", ()):
            continue
        if isinstance(value, property | cached_property):
            entry(f"{name}.{member}", value, 4)
        elif isinstance(value, classmethod):
            entry(f"{name}.{member}", getattr(owner, member), 4, f"ms.{name}.{member}")
        elif inspect.isfunction(value) and value.__module__.startswith("mstr_nb"):
            entry(f"{name}.{member}", value, 4, f"{variable}.{member}")


others = sorted(set(ms.__all__) - set(chain(*SECTIONS.values())))
for section, names in (SECTIONS | {"Other": others}).items():
    if names := [name for name in names if name in ms.__all__]:
        print(f"## {section}\n")
    for name in names:
        value = getattr(ms, name)
        # Results are made by the package, and the methods of chains, priors and noise serve the sampler.
        made_by_user = section in ("Models", "Chains", "Priors", "Noise") or inspect.isfunction(value)
        entry(name, value, 3, f"ms.{name}" if made_by_user else None)
        module = inspect.getmodule(value).__name__.removeprefix("mstr_nb.")
        print(f"[How it works]({module.replace('.', '/')}.ipynb)\n")
        if inspect.ismodule(value):
            for member in value.__all__:
                if callable(found := getattr(value, member)):
                    call = f"ms.{name}.{member}" if inspect.isfunction(found) else None
                    entry(f"{name}.{member}", found, 4, call)
        elif inspect.isclass(value) and section not in ("Chains", "Priors", "Noise"):
            members(name, value)
        if name == "Fit":
            entry("Plots", Plots, 3)
            members("Fit.plot", Plots)
