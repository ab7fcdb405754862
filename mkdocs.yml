# pip install ".[docs,all]" && mkdocs serve
site_name: termspace
strict: true
theme:
  name: readthedocs
  highlightjs: false  # It would be fetched from another site.
use_directory_urls: false
hooks: [docs/pages.py]
exclude_docs: |
  pages.py
  __pycache__/
nav:
  - README.md
  - Tutorial: tutorial.md
  - Work with no Python: [report.md, command-line.md, files.md]
  - See what texts say: [explore.md, plots.md, themes.md, topics.md]
  - Code and search: [dictionary.md, classes.md, search.md]
  - Choose what a term is: [terms.md, languages.md]
  - Make vectors: [models.md, dense.md, word-vectors.md, pretrained.md, own-models.md]
  - Move existing code: [scikit-learn.md, evomsa.md, CHANGELOG.md]
  - Run it large: [scale.md, serving.md, limits.md, model-file.md]
  - Check or contribute: [benchmarks.md, ARCHITECTURE.md]
validation:
  anchors: warn
  unrecognized_links: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_section_style: list
            filters: ["!^_", "^__(call|contains|getitem|iter|len)__$"]
            heading_level: 1
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
