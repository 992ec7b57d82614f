// Every AWS client and CDK process that a test starts inherits these, so none can reach AWS or a real profile.
const OFFLINE = {
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_ACCESS_KEY_ID: 'offline',
  AWS_SECRET_ACCESS_KEY: 'offline',
  AWS_REGION: 'us-east-1',
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
  AWS_CONFIG_FILE: '/dev/null',
  AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  CDK_DISABLE_CLI_TELEMETRY: 'true',
};

for (const name of Object.keys(process.env)) {
  if (/^(AWS|AMAZON|GOODVISION)_|^(npm_config_)?((https?|all|no)_)?proxy$/i.test(name)) delete process.env[name];
}
Object.assign(process.env, OFFLINE);
