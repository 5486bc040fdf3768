// Reserves one number and prints the reply: java Reserve.java SEQUENCE

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;

public class Reserve {
    static final String[] URLS = System.getenv().getOrDefault("NUMERO_URL", "http://127.0.0.1:7400").split(",");
    static final String TOKEN = System.getenv().getOrDefault("NUMERO_TOKEN", "");
    static final HttpClient HTTP = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** Takes and gives JSON, for whichever library you read it with. */
    static String reserve(String sequence, String fields) throws IOException, InterruptedException {
        // One key for every attempt: that is what makes a retry safe.
        var request = HttpRequest.newBuilder()
            .header("Authorization", "Bearer " + TOKEN)
            .header("Idempotency-Key", UUID.randomUUID().toString())
            .timeout(Duration.ofSeconds(15))
            .POST(HttpRequest.BodyPublishers.ofString(fields));
        IOException failure = null;
        for (int attempt = 0; attempt < 12; attempt++) {
            request.uri(URI.create(URLS[attempt % URLS.length] + "/v1/sequences/" + sequence + "/reserve"));
            try {
                var reply = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
                if (reply.statusCode() == 200) return reply.body();
                failure = new IOException(reply.statusCode() + ": " + reply.body());
                if (!Set.of(408, 429, 502, 503, 504).contains(reply.statusCode())) break;
            } catch (IOException error) {
                failure = error;
            }
            Thread.sleep(Math.min(50 << attempt, 2000));
        }
        throw failure;
    }

    public static void main(String[] args) throws Exception {
        System.out.println(reserve(args[0], "{\"count\": 1}"));
    }
}
