"""Which spaCy pipeline reads each language, and loading no more of it than is needed."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deidsql.errors import StartError
from deidsql.pipelines import SPACY, licence, locate, offline_fix, on_disk
from deidsql.project.records import TextSettings
from deidsql.text.languages.pack import LANGUAGES, pack

if TYPE_CHECKING:
    from spacy.language import Language

_NOT_COMMERCIAL = re.compile(r"\bNC\b|non-?commercial", re.I)
# Reading these takes most of a worker's start. The table of strings fills again as texts come.
_NOT_READ = ("tagger", "morphologizer", "parser", "senter", "lemmatizer", "attribute_ruler", "strings", "vectors")


def models(settings: TextSettings) -> dict[str, str]:
    """The pipeline of each language that a project reads. The first is for a text that shows no language."""
    codes = (settings.language, *(settings.languages or LANGUAGES))
    return {
        code: settings.model if code == settings.language and settings.model else pack(code).pipeline for code in codes
    }


def first_model(settings: TextSettings) -> str:
    return models(settings)[settings.language]


def load(model: str, language: str) -> "Language":
    """The pipeline with nothing but its entity recognizer.

    Only a worker learns which languages its texts are in, so it downloads a pack's pipeline when it first meets one.
    """
    import spacy

    is_default = model == pack(language).pipeline
    found = locate(model, lambda _: None) if is_default else on_disk(model)
    if found is None:
        raise StartError(f"the spaCy pipeline `{model}` is not on this machine", *offline_fix(model))
    if is_default and _NOT_COMMERCIAL.search(licence(model)):
        raise StartError(
            f"the licence of `{model}` forbids commercial use, so it cannot be a language's default",
            f"to use it all the same, name its folder: `text: {{model: {found}, language: {language}}}`",
        )
    try:
        nlp = spacy.load(found, exclude=_NOT_READ)
        _map_vectors(nlp)
    except (OSError, ValueError, ImportError, AttributeError):
        raise StartError(
            f"`text.model` names {model}, which spaCy cannot load", f"it must be a pipeline for spaCy {SPACY}"
        ) from None
    if nlp.lang not in (language, "xx"):
        raise StartError(
            f"`text.language` is `{language}`, but the pipeline `{model}` is for `{nlp.lang}`",
            f"set `language: {nlp.lang}`, or name another `model`",
        )
    _keep_ner(nlp, model)
    if nlp.pipe_names == ["ner"]:
        _speed_up(nlp)
    return nlp


def spellings(nlp: "Language") -> list[str]:
    """Every word that the pipeline was saved with."""
    return list(json.loads(Path(str(nlp.path), "vocab", "strings.json").read_bytes()))


def _map_vectors(nlp: "Language") -> None:
    """Mapped and not read, so that all workers on a machine share one copy of some 400 MB."""
    import numpy as np

    from deidsql.text.vocabulary import Vocabulary

    folder = Path(str(nlp.path), "vocab")
    nlp.vocab.vectors.from_disk(folder, exclude=["strings", "vectors"])
    nlp.vocab.vectors.key2row = Vocabulary(nlp.vocab.vectors.key2row)
    nlp.vocab.vectors.data = np.asarray(np.load(folder / "vectors", mmap_mode="c"))


def _keep_ner(nlp: "Language", model: str) -> None:
    finders = {name for name in nlp.pipe_names if "doc.ents" in nlp.get_pipe_meta(name).assigns}
    if not finders:
        raise StartError(f"the spaCy pipeline `{model}` finds no entities", "name a pipeline with an `ner` component")
    for name, component in nlp.components:
        # Some pipelines feed their NER from an embedding layer that all components share.
        if name not in finders and finders.isdisjoint(getattr(component, "listening_components", ())):
            nlp.remove_pipe(name)


def _speed_up(nlp: Any) -> None:
    from spacy.attrs import IDS, IS_SPACE, LANG, LOWER  # type: ignore[import-not-found]
    from thinc.backends import NumpyOps

    network, ops = nlp.get_pipe("ner").model, NumpyOps(use_blis=False)  # NumPy multiplies three times as fast
    read = {IS_SPACE, LANG, LOWER}
    for layer in network.walk():
        layer.ops = ops
        read.update(IDS.get(column, column) for column in layer.attrs.get("columns", ()))
    # Each new word would get some twenty attributes, of which the network reads a few.
    nlp.vocab.lex_attr_getters = {key: getter for key, getter in nlp.vocab.lex_attr_getters.items() if key in read}
