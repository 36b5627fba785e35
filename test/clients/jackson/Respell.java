import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;

/**
 * Prints the JDK's version, then two lines for each line of JSON that it reads: as
 * a default mapper writes it, and as one that spells doubles like JDK 19 and later.
 */
public class Respell {
    public static void main(String[] args) throws IOException {
        ObjectMapper[] mappers = {
            new ObjectMapper(),
            JsonMapper.builder().enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER).build(),
        };
        var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (var out = new BufferedOutputStream(System.out)) {
            out.write((Runtime.version().feature() + "\n").getBytes(StandardCharsets.UTF_8));
            for (String text; (text = in.readLine()) != null; ) {
                for (ObjectMapper mapper : mappers) {
                    out.write(mapper.writeValueAsBytes(mapper.readTree(text)));
                    out.write('\n');
                }
            }
        }
    }
}
