"""Before any work on a cluster: do the executors have what they need?"""

import json
from collections.abc import Sequence
from importlib.metadata import version

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from deidsql.engine.failures import WHERE_TO_INSTALL, explain
from deidsql.engine.session import cores
from deidsql.errors import StartError
from deidsql.project.records import TextSettings
from deidsql.text.pipeline import models as pipelines_of
from deidsql.udfs.call import UdfCall


def check_packages(spark: SparkSession, text: TextSettings, calls: Sequence[UdfCall]) -> None:
    reads_text, fakes = any(call.reads_text for call in calls), any(call.draws_fakes for call in calls)
    # What these give depends on their version, and so the rows would.
    same = {name: version(name) for name in ("deidsql", *(["faker"] if fakes else []))}
    present = [
        "pandas",
        "pyarrow",
        "cryptography",
        *(["torch", "transformers"] if reads_text and text.transformer else []),
        *(["spacy", "presidio-analyzer", "pycld2"] if reads_text else []),
    ]
    # A project that lists its languages will meet them. Otherwise a worker fetches the others if it has to.
    pipelines = list(pipelines_of(text).values())[: None if text.languages else 1] if reads_text else []

    # Nested, and with its own imports, so that it runs where deidsql is missing.
    def lacking(_: int) -> str:
        from importlib import metadata

        faults = []
        for name in [*same, *present]:
            try:
                if name in same and metadata.version(name) != same[name]:
                    faults.append(f"{name}=={same[name]}")
                if int(metadata.version(name).partition(".")[0]) >= 3 and name == "pandas":
                    faults.append("pandas<3")
            except metadata.PackageNotFoundError:
                faults.append(f"{name}=={same[name]}" if name in same else name)
        if pipelines and not faults:
            from deidsql.pipelines import is_present

            faults += [f"the spaCy pipeline {name}" for name in pipelines if not is_present(name)]
        return json.dumps(faults)

    tasks = 2 * cores(spark)
    try:
        answers = spark.range(0, tasks, 1, tasks).select(F.udf(lacking, useArrow=False)("id")).collect()
    except Exception as error:
        hint = "they need the same Python version as this machine, with deidsql; name it in `spark.pyspark.python`"
        raise StartError(f"the executors cannot run Python: {explain(error).message}", hint) from None
    if faults := sorted({fault for (answer,) in answers for fault in json.loads(answer)}):
        raise StartError(f"the executors lack {', '.join(faults)}: {WHERE_TO_INSTALL}")
