import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.*;
import javax.security.auth.callback.Callback;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.*;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Plug-ins that make Apache Kafka behave as hosted services are documented to. */
public class Managed {
    /** Confluent Cloud's bounds. A topic named fixed-* takes only the settings that MSK Serverless lets one set. */
    public static class Policy implements CreateTopicPolicy {
        static final Map<String, Long> MOST = Map.of("max.message.bytes", 8388608L, "delete.retention.ms", 60566400000L);
        static final Set<String> EDITABLE = Set.of("cleanup.policy", "max.message.bytes", "retention.ms", "retention.bytes");

        public void validate(RequestMetadata topic) {
            if (topic.topic().startsWith("forbidden-")) throw new PolicyViolationException("Ask the platform team.");
            topic.configs().forEach((name, value) -> {
                if (MOST.containsKey(name) && Long.parseLong(value) > MOST.get(name))
                    throw new PolicyViolationException(name + " is over " + MOST.get(name));
                if (topic.topic().startsWith("fixed-") && !EDITABLE.contains(name))
                    throw new PolicyViolationException("A setting is not editable");
            });
        }

        public void configure(Map<String, ?> configs) {}

        public void close() {}
    }

    record Token(String value, Set<String> scope, long lifetimeMs, String principalName, Long startTimeMs)
        implements OAuthBearerToken {}

    /** Takes a signed request to connect, of the tests' key and region, until it expires. The signature is not checked. */
    public static class Iam implements AuthenticateCallbackHandler {
        public void handle(Callback[] callbacks) {
            for (Callback each : callbacks) if (each instanceof OAuthBearerValidatorCallback login) check(login);
        }

        void check(OAuthBearerValidatorCallback login) {
            String url = new String(Base64.getUrlDecoder().decode(login.tokenValue()), StandardCharsets.UTF_8);
            Map<String, String> query = new HashMap<>();
            for (String pair : url.split("\\?")[1].split("&"))
                query.put(pair.split("=")[0], URLDecoder.decode(pair.split("=")[1], StandardCharsets.UTF_8));
            Instant signed = DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmssX").parse(query.get("X-Amz-Date"), Instant::from);
            Instant expires = signed.plusSeconds(Long.parseLong(query.get("X-Amz-Expires")));
            if (query.get("Action").equals("kafka-cluster:Connect") && expires.isAfter(Instant.now())
                && query.get("X-Amz-Credential").matches("DUMMYKEY/\\d+/eu-west-1/kafka-cluster/aws4_request"))
                login.token(new Token(login.tokenValue(), Set.of(), expires.toEpochMilli(), "me", null));
            else login.error("invalid_token", null, null);
        }

        public void configure(Map<String, ?> configs, String mechanism, List<AppConfigurationEntry> entries) {}

        public void close() {}
    }
}
