"""Which secrets a UDF needs. Free of heavy imports, since compiling asks."""

from collections.abc import Mapping

from deidsql.udfs.call import UdfCall


def needs_key(call: UdfCall) -> bool:
    """Whether it uses the project's key. One with a `key` of its own uses that secret alone."""
    if call.kind == "scrub":
        replacement = call.params.get("replacement")
        return "pseudonym" in (replacement.values() if isinstance(replacement, Mapping) else [replacement])
    if call.kind == "fake":
        return bool(call.params.get("consistent", True))
    return call.kind != "project" and not call.params.get("key")
