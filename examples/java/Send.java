import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;

/**
 * Writes each VALUE to Kafka through ackgate, in a request of its own. Every attempt
 * at a request has the same Idempotency-Key, so a resend cannot double the record.
 */
public class Send {
    static final int ATTEMPTS = 5;
    static final int DEADLINE_MS = 10_000;
    /** Above the deadline, so that the answer is not lost. */
    static final Duration TIMEOUT = Duration.ofSeconds(15);
    /** The statuses of failures that can pass with no change to the record. */
    static final Set<Integer> TRANSIENT = Set.of(408, 429, 503, 504);

    static final HttpClient CLIENT = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** The record is not in Kafka, and never will be. */
    static class NotWritten extends Exception {
        NotWritten(String message) { super(message); }
    }

    /** The record may be in Kafka, so a resend with another key could double it. */
    static class Unknown extends Exception {
        Unknown(String message) { super(message); }
    }

    static void send(String baseUrl, String topic, String value) throws NotWritten, Unknown, InterruptedException {
        var url = URI.create(baseUrl.replaceAll("/$", "") + "/topics/" + topic + "/raw?timeout_ms=" + DEADLINE_MS);
        String requestKey = UUID.randomUUID().toString();
        var request = HttpRequest.newBuilder(url)
                .timeout(TIMEOUT)
                .header("Content-Type", "application/octet-stream")
                .header("Idempotency-Key", requestKey)
                .POST(HttpRequest.BodyPublishers.ofString(value));
        String key = System.getenv().getOrDefault("ACKGATE_KEY", "");
        if (!key.isEmpty()) {
            request.header("Authorization", "Bearer " + key);
        }

        String answer = "";
        boolean inDoubt = false;
        long waitSeconds = 0;
        for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
            Thread.sleep(1000 * waitSeconds);
            int status = 0;
            try {
                var response = CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
                status = response.statusCode();
                answer = status + " " + response.body().strip();
                waitSeconds = Long.parseLong(response.headers().firstValue("Retry-After").filter(s -> s.matches("\\d+")).orElse("1"));
            } catch (IOException error) {
                answer = "no answer: " + error;
                waitSeconds = 1;
            }
            if (status / 100 == 2) {
                return;
            }
            if (!answer.contains("\"outcome\":\"not_written\"")) {
                inDoubt = true; // a later not_written speaks only of its own attempt
            } else if (!TRANSIENT.contains(status)) {
                break;
            }
        }
        if (inDoubt) {
            throw new Unknown("'" + value + "' may be in Kafka, with Idempotency-Key " + requestKey + ": " + answer);
        }
        throw new NotWritten("'" + value + "': " + answer);
    }

    public static void main(String[] args) throws InterruptedException {
        if (args.length < 3) {
            System.err.println("usage: java Send.java BASE_URL TOPIC VALUE...");
            System.exit(2);
        }
        try {
            for (int i = 2; i < args.length; i++) {
                send(args[0], args[1], args[i]);
            }
        } catch (NotWritten error) {
            System.err.println("not written: " + error.getMessage());
            System.exit(1);
        } catch (Unknown error) {
            System.err.println("unknown: " + error.getMessage());
            System.exit(3);
        }
    }
}
