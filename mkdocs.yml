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
