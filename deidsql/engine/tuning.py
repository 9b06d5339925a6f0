"""Settings that make a local Spark quick, by how much data there is."""

import glob
import os
from itertools import accumulate

from deidsql.project.records import Project
from deidsql.project.settings import is_uri

# The heap starts large, to save full collections. Short-lived objects keep to a small part, which is used again.
_JVM = "-XX:+UseParallelGC -XX:InitialRAMPercentage=10 -XX:MetaspaceSize=256m -XX:NewRatio=8"
# Here planning and compiling take longer than the rows do.
FOR_FEW_ROWS = {
    "spark.driver.extraJavaOptions": f"{_JVM} -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=512m",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
}
# The JVM optimises the code that runs once a row, and leaves Spark's planner alone.
_FOR_MANY_ROWS = {
    "spark.driver.extraJavaOptions": f"{_JVM} -XX:Tier4InvocationThreshold=100000"
    " -XX:Tier4MinInvocationThreshold=12000 -XX:Tier4CompileThreshold=300000 -XX:Tier4BackEdgeThreshold=400000"
    # Rows that wait to be sorted are copied once, and the heap does not give back pages that it will need again.
    " -XX:InitialTenuringThreshold=1 -XX:MaxTenuringThreshold=1 -XX:-UseAdaptiveSizePolicyFootprintGoal",
    "spark.buffer.pageSize": "4m",  # the collector copies larger pages to and fro
    "spark.sql.inMemoryColumnarStorage.compressed": "false",  # it takes longer than reading the source
}
_FEW_BYTES = 8_000_000


def tuning(project: Project) -> dict[str, str]:
    if not project.settings.master.startswith("local"):
        return {}
    return FOR_FEW_ROWS if _is_small(project) else _FOR_MANY_ROWS


def _is_small(project: Project) -> bool:
    places = [project.settings.warehouse, project.settings.private, *(one.path for one in project.sources.values())]
    local = [place for place in places if place and not is_uri(place)]
    files = (file for place in local for below in ("", "/**") for file in glob.iglob(place + below, recursive=True))
    sizes = (os.path.getsize(file) for file in files if os.path.isfile(file))
    return len(local) == len(places) and all(total < _FEW_BYTES for total in accumulate(sizes))
