figures of the run:
  with: {data: {built: "{{ 1 + 1 }}", names: [a]}}
figures of a host:
  with: {data: {built: 1}, per_host: "yes", aggregate: false}
a name that is none:
  with: {data: {"two words": 1}}
  says: "`data`"
