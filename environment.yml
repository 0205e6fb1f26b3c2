# conda supplies Python. The pinned libraries come from the `workshop` extra in pyproject.toml.
name: fi-handcalc
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - pip:
      - --editable .[workshop,test]
