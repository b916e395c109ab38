version: v2
lint:
  use:
    - STANDARD
    - COMMENTS
breaking:
  use:
    - FILE
  # Version 0.1.0 had none of these options, and buf takes any first value for a change. The Java
  # names are those that protoc derived then. tests/server/test_other_languages.py holds all three.
  except:
    - FILE_SAME_GO_PACKAGE
    - FILE_SAME_JAVA_OUTER_CLASSNAME
    - FILE_SAME_JAVA_PACKAGE
