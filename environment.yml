# From this folder: conda env create -f environment.yml && conda activate graphlab && graphlab lab
name: graphlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - anywidget>=0.9
  - filelock>=3.13
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - matplotlib-base
  - networkx>=3.2
  - numpy>=1.26
  - pillow>=10
  - platformdirs>=4
  - psutil>=5.9
  - pydantic>=2
  - tqdm
  # pip adds OpenVINO, and the pygraphviz wheel that carries its own Graphviz.
  - pip:
      - openvino>=2025.4
      - torch==2.13.0
      - --editable .[lab,torch,nncf]
