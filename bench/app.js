// A running app that asks the built client. It answers 200 only if it got the version that no processor has run yet.
const goodvision = require('../dist/client.js').createClient();

exports.handler = async () => {
  const { active, subscriptions } = await goodvision.customer('org_customer_demo');
  return { statusCode: active && subscriptions[0].subscription.resource_version === 3 ? 200 : 500 };
};
