"""`scrub` and stock Presidio, each as a function from texts to scrubbed texts."""

from collections.abc import Callable
from functools import cache
from typing import Any

import pandas as pd
import tldextract
from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine
from presidio_analyzer.nlp_engine import NlpEngineProvider
from presidio_anonymizer import AnonymizerEngine

from deidsql.pipelines import locate
from deidsql.project.records import TextSettings
from deidsql.udfs.scrub import scrubber

Scrubber = Callable[[list[str]], list[str]]

_BATCH = 256  # Presidio's default of 1 would batch nothing


def ours(transformer: str = "") -> Scrubber:
    locate(TextSettings().model, print)
    scrub = scrubber({}, TextSettings(transformer=transformer), "US", None)
    return lambda texts: scrub(pd.Series(texts), pd.Series([None] * len(texts)))["text"].tolist()


def stock_by_row() -> Scrubber:
    analyzer = _analyzer()
    return lambda texts: _anonymize(texts, [analyzer.analyze(text, "en") for text in texts])


def stock_by_batch() -> Scrubber:
    analyzer = BatchAnalyzerEngine(_analyzer())
    return lambda texts: _anonymize(texts, analyzer.analyze_iterator(texts, "en", batch_size=_BATCH))


def _anonymize(texts: list[str], results: list[list[Any]]) -> list[str]:
    anonymizer = AnonymizerEngine()
    return [anonymizer.anonymize(text, found).text for text, found in zip(texts, results, strict=True)]


@cache
def _analyzer() -> AnalyzerEngine:
    """Presidio's defaults, with the pipeline from our cache and the list of domains that tldextract bundles."""
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    configuration = NlpEngineProvider().nlp_configuration
    configuration["models"] = [{"lang_code": "en", "model_name": locate(TextSettings().model, print)}]
    return AnalyzerEngine(nlp_engine=NlpEngineProvider(nlp_configuration=configuration).create_engine())
