"""Turns a trained model into a Juliet program that predicts on encrypted rows."""

from .client import Client
from .conversion import convert
from .errors import AgreementWarning, ConversionError
from .model import Model, load

__all__ = ["AgreementWarning", "Client", "ConversionError", "Model", "convert", "load"]
