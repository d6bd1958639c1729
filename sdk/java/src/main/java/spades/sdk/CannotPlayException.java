package spades.sdk;

/** Ends the process with its message as the only output. */
final class CannotPlayException extends Exception {
  private static final long serialVersionUID = 1L;

  CannotPlayException(String message) {
    super(message);
  }
}
