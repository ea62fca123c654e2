# Serves the project that CHARTSIFT_PROJECT names, or else the sample project in demo/.
load_from:
  - python_module:
      module_name: chartsift.definitions
      location_name: chartsift
