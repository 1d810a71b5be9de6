A file name and a line with everything that means something in a terminal, an annotation, a URI or XML.

  $ printf 'use ROLE : Execute\nNUM_CPUS = 4 # caf\303\251 \377\n\033[2J<b>&%%0A{0}[a](b)\n' > 'a,b: c.conf'
  $ condor-policy lint . | sed '/^Read/,$d'
  a,b: c.conf:2:14: error: the startd will exit: NUM_CPUS does not parse, because this comment is part of its value [trailing-comment]
  NUM_CPUS = 4 # caf\xc3\xa9 <FF> (esc)
               ^~~~~~~~~~~
    fix (safe): move the comment to a line of its own
  
  a,b: c.conf:3:1: error: HTCondor will not start: this line has no '=', so it is neither a setting nor a comment [syntax-error]
  <U+001B>[2J<b>&%0A{0}[a](b)
  ^~~~~~~~~~~~~~~~~~~~~~~~~~~
  
  $ condor-policy lint --format github .
  ::error file=a%2Cb%3A c.conf,line=2,endLine=2,col=14,endColumn=21,title=trailing-comment::the startd will exit: NUM_CPUS does not parse, because this comment is part of its value%0Afix (safe): move the comment to a line of its own
  ::error file=a%2Cb%3A c.conf,line=3,endLine=3,col=1,endColumn=20,title=syntax-error::HTCondor will not start: this line has no '=', so it is neither a setting nor a comment
  [1]
  $ condor-policy lint --format gitlab --select syntax-error .
  [
    {
      "type": "issue",
      "check_name": "syntax-error",
      "description": "HTCondor will not start: this line has no '=', so it is neither a setting nor a comment",
      "fingerprint": "b09aad7d2df5516512db2492e2ac8fa8",
      "severity": "critical",
      "location": {
        "path": "a,b: c.conf",
        "lines": {
          "begin": 3
        }
      }
    }
  ]
  [1]
  $ condor-policy lint --format junit --select syntax-error,knob-typo .
  <?xml version="1.0"?>
  <testsuites>
    <testsuite name="condor-policy" tests="2" failures="1" errors="0" skipped="0">
      <testcase classname="syntax.syntax-error" name="syntax-error at a,b: c.conf:3:1">
        <failure type="error" message="HTCondor will not start: this line has no '=', so it is neither a setting nor a comment">HTCondor will not start: this line has no '=', so it is neither a setting nor a comment</failure>
      </testcase>
      <testcase classname="knobs.knob-typo" name="knob-typo" />
    </testsuite>
  </testsuites>
  [1]
  $ condor-policy lint --format sarif --select trailing-comment . |
  >   python3 -c 'import json, sys; print(json.dumps(json.load(sys.stdin)["runs"][0]["results"], indent=1))'
  [
   {
    "ruleId": "trailing-comment",
    "ruleIndex": 0,
    "level": "error",
    "message": {
     "text": "the startd will exit: NUM_CPUS does not parse, because this comment is part of its value\nfix (safe): move the comment to a line of its own"
    },
    "partialFingerprints": {
     "condorPolicy/v1": "4d4ddad6e136567b51ea5fa97855f251"
    },
    "properties": {
     "hosts": [
      "a,b: c"
     ]
    },
    "locations": [
     {
      "physicalLocation": {
       "artifactLocation": {
        "uri": "a%2Cb%3A%20c.conf"
       },
       "region": {
        "startLine": 2,
        "startColumn": 14,
        "endLine": 2,
        "endColumn": 22
       }
      }
     }
    ],
    "fixes": [
     {
      "description": {
       "text": "fix (safe): move the comment to a line of its own"
      },
      "artifactChanges": [
       {
        "artifactLocation": {
         "uri": "a%2Cb%3A%20c.conf"
        },
        "replacements": [
         {
          "deletedRegion": {
           "startLine": 2,
           "startColumn": 1,
           "endLine": 2,
           "endColumn": 1
          },
          "insertedContent": {
           "text": "# caf\u00e9 \ufffd\n"
          }
         },
         {
          "deletedRegion": {
           "startLine": 2,
           "startColumn": 13,
           "endLine": 2,
           "endColumn": 22
          },
          "insertedContent": {
           "text": ""
          }
         }
        ]
       }
      ],
      "properties": {
       "safe": true
      }
     }
    ]
   }
  ]

A line that is copied into each host's file is one finding. In SARIF each copy has a result, for its own host.

  $ mkdir copies && for host in one two; do printf 'DAEMON_LIST = MASTER, STARTD\nPREEEMPT = False\n' > copies/$host.conf; done
  $ condor-policy lint --select knob-typo --format sarif copies | tr -d ' \n' | grep -o '"hosts":[^]]*]'
  "hosts":["one"]
  "hosts":["two"]
