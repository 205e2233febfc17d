// An OpenID Connect provider on loopback, for the login tests. It prints its port, and exits when
// its standard input closes. Any name logs in. Access tokens are short, so that sessions refresh.
import { createServer } from 'node:http';
import Provider from 'oidc-provider';

const server = createServer().listen(0, '127.0.0.1', () => {
  const { port } = server.address();
  const client = (id, secret) => ({
    client_id: id,
    client_secret: secret,
    grant_types: ['authorization_code', 'refresh_token'],
    redirect_uris: ['http://app.test/oauth2/callback'],
    post_logout_redirect_uris: ['http://app.test/'],
  });
  const provider = new Provider(`http://127.0.0.1:${port}`, {
    clients: [client('gateway', 'right-secret')],
    issueRefreshToken: () => true,
    ttl: { AccessToken: 2 },
  });
  server.on('request', provider.callback());
  console.log(`port ${port}`);
});
process.stdin.on('end', () => process.exit()).resume();
