"""Hands setuptools the version, metadata and requirements in settings.ini."""

from configparser import ConfigParser
from pathlib import Path

from setuptools import setup

settings = ConfigParser()
settings.read(Path(__file__).with_name("settings.ini"), encoding="utf-8")
project = settings["project"]

setup(
    version=project["version"],
    description=project["description"],
    author=project["author"],
    license_expression=project["license"],
    keywords=project["keywords"].split(),
    python_requires=project["python_requires"],
    install_requires=settings["requirements"]["install"].split(),
    extras_require={name: listed.split() for name, listed in settings["extras"].items()},
)
