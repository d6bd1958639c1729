package spades.sdk;

import io.grpc.MethodDescriptor;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import spades.sdk.v1.Wire;

/**
 * Parses from an array. The stock marshaller uses the lite runtime's stream parser, which fails on
 * a packed list of length zero, although that is valid protobuf.
 */
final class ResponseMarshaller implements MethodDescriptor.Marshaller<Wire.PlayResponse> {
  @Override
  public InputStream stream(Wire.PlayResponse message) {
    return message.toByteString().newInput();
  }

  @Override
  public Wire.PlayResponse parse(InputStream stream) {
    try {
      return Wire.PlayResponse.parseFrom(stream.readAllBytes());
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
