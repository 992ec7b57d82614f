// For tests that reach only loopback. Where this is set, Node reads every root certificate at each start, which takes
// about a seventh of a command's time.
delete process.env.NODE_EXTRA_CA_CERTS;
