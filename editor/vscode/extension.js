// Starts `condor-policy server`.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

// The server is silent about a file that holds no HTCondor configuration.
const mayHoldConfig = [
  "**/*.{conf,config,local,j2,erb,epp,tpl,yml,yaml,pp,rb,tf,tfvars,sh}",
  "**/{config.d,group_vars,host_vars}/*",
  "**/Dockerfile*",
];

let client;

exports.activate = async () => {
  const command = vscode.workspace.getConfiguration("condorPolicy").get("path");
  const documentSelector = [
    { language: "htcondor", scheme: "file" },
    { language: "htcondor", scheme: "untitled" },
    ...mayHoldConfig.map((pattern) => ({ pattern, scheme: "file" })),
  ];
  client = new LanguageClient("condorPolicy", "condor-policy", { command, args: ["server"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`Cannot start '${command} server'. Install condor-policy, or set condorPolicy.path.`);
  }
};

exports.deactivate = () => (client?.isRunning() ? client.stop() : undefined);
