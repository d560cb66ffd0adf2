site_name: intdim
site_description: How many dimensions your data really has, and how far to trust the number.
strict: true
exclude_docs: "*.py\n__pycache__/"
hooks: [docs/site_hooks.py]
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: null
            extensions: [docs/site_hooks.py:FencedExamples]
            filters: ["!^_", "!^(bounds|contrasts|reruns)$"]
            heading_level: 3
            line_length: 88
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_attribute_values: false
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Start here: index.md
  - Concepts: concepts.md
  - Reading a result: results.md
  - How to:
      - A table: how-to/table.md
      - Layers of a network: how-to/embeddings-by-layer.md
      - Hard queries: how-to/query-difficulty.md
      - Single cells: how-to/single-cells.md
      - Molecules: how-to/molecules.md
      - An attractor: how-to/attractor.md
      - Dimensions to keep: how-to/reduce.md
      - Odd rows: how-to/outliers.md
      - Columns to keep: how-to/columns.md
      - A training loss: how-to/training.md
  - Guide:
      - choosing.md
      - parts.md
      - many.md
      - series.md
      - files.md
      - data.md
      - scale.md
      - command-line.md
      - report.md
      - scikit-learn: sklearn.md
      - limits.md
  - Reference:
      - api.md
      - reference.md
      - auto.md
      - Families of methods:
          - methods/neighbor.md
          - methods/fractal.md
          - methods/graph.md
          - methods/projective.md
          - methods/topological.md
      - changelog.md
  - Measurements:
      - Accuracy: performance.md
      - timings.md
      - benchmark.md
      - Two papers rerun: papers.md
  - Development:
      - contributing.md
      - architecture.md
