#!/usr/bin/env python3
"""Turn `vulngraph --json check` into one decision.

usage: harness.py [FLAG...] TARGET...

Prints the decision and its reasons as JSON. The exit status is 0 for proceed
and monitor, and 1 where the work must stop.
"""
import json
import subprocess
import sys

DECISIONS = ["proceed", "monitor", "investigate", "review", "block"]  # mildest first

BY_DISPOSITION = {
    "not-affected": "proceed",
    "recorded": "monitor",
    "scored": "review",
    "proof-of-concept": "review",
    "weaponized": "block",
    "actively-exploited": "block",  # malware too
}


def judge(observation):
    """Return the decision on one observation, and why."""
    disposition = observation["verdict"]["disposition"]
    if disposition in BY_DISPOSITION:
        return BY_DISPOSITION[disposition], disposition
    # Most packages have never had an advisory. That is worth watching, but no reason to stop.
    coverage = observation.get("coverage", disposition)
    return ("monitor" if coverage in ("no-record", "private") else "investigate"), coverage


def reasons_of(envelope):
    """Yield a decision, a subject and a cause for everything that the envelope says."""
    # An envelope with errors can still hold findings, from the files that were readable.
    for error in envelope["errors"]:
        yield "investigate", error["code"], error["message"]
    for warning in envelope["warnings"]:
        yield "monitor", warning["code"], warning["message"]
    if envelope["partial"] or envelope.get("summary", {}).get("outcome") == "incomplete":
        yield "investigate", "incomplete", "something was not checked, or not against complete data"
    for observation in envelope.get("data", []):
        decision, cause = judge(observation)
        yield decision, observation["target"]["value"], cause


def decide(arguments):
    try:
        # The envelope is there whatever the exit status, and 0 does not mean "no findings".
        run = subprocess.run(["vulngraph", "--json", "--offline", "check", *arguments], stdout=subprocess.PIPE, timeout=60)
        envelope = json.loads(run.stdout)
        if envelope["schema"] != "vulngraph.command.v1":
            raise ValueError("unknown schema " + envelope["schema"])
        snapshot_id, reasons = envelope.get("snapshot_id"), list(reasons_of(envelope))
    except (OSError, subprocess.TimeoutExpired, ValueError, KeyError) as failure:
        snapshot_id, reasons = None, [("investigate", "vulngraph", f"gave no answer: {failure}")]

    reasons = sorted((r for r in reasons if r[0] != "proceed"), key=lambda r: -DECISIONS.index(r[0]))
    return {
        "decision": reasons[0][0] if reasons else "proceed",
        "snapshot_id": snapshot_id,
        "reasons": [f"{decision}: {subject}: {cause}" for decision, subject, cause in reasons],
    }


if __name__ == "__main__":
    result = decide(sys.argv[1:])
    print(json.dumps(result, indent=2))
    sys.exit(0 if result["decision"] in ("proceed", "monitor") else 1)
