# A policy of format 1 that uses every key. Every later version must read it
# as reading.json says, so neither file is ever edited.
version: 1
licenses:
  rules:
  - id: permissive
    sentence: Permissive licences such as MIT, BSD and Apache 2.0 are safe.
  - Licences that restrict commercial use are forbidden.
  - {id: no-sspl, verdict: FORBIDDEN, traits: [network-copyleft], licenses: [SSPL-1.0]}
  - id: rest
    verdict: review
    otherwise: true
  forbidden: block
  review: investigate
  unknown: monitor
  exceptions:
  - package: "npm:@acme/*"
    license: MPL-2.0
    reason: Ours.
    expires: 2030-01-31
guardrails:
  findings: off
  cvss_above: 8.5   # a comment
dispositions:
  actively-exploited: block
  weaponized: review
  proof-of-concept: block
  scored: monitor
  recorded: proceed
  not-affected: proceed
  unknown: review
coverage:
  advisories: proceed
  listed: monitor
  no-record: proceed
  private: proceed
  not-listed: block
  unchecked: review
development:
  findings_at_most: review
  licenses_at_most: proceed
no_fix:
  at_most: monitor
vex:
- path: project.openvex.json
  expires: 2031-06-30
ignores:
- id: ghsa-35JH-r3h4-6jhm
  package: npm:lodash@4.17.15
  paths: [examples, "**/testdata"]
  justification: vulnerable_code_not_in_execute_path
  reason: >
    We never call
    template().
  expires: 2030-01-31
- id: "*"
  package: pkg:pypi/Py_YAML
  reason: Only the docs use it.
  expires: 2030-01-31
