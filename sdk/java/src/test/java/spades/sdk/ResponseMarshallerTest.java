package spades.sdk;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayInputStream;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class ResponseMarshallerTest {
  @Test
  void readsEmptyPackedListsAndSkipsUnknownFields() {
    // A batch of one decision: no plays, field 99, and then leader 2.
    byte[] bytes = HexFormat.of().parseHex("12090a07" + "6200" + "980601" + "6802");
    var batch = new ResponseMarshaller().parse(new ByteArrayInputStream(bytes)).getBatch();
    assertEquals(0, batch.getDecisions(0).getPlaysCount());
    assertEquals(2, batch.getDecisions(0).getLeader());
  }
}
