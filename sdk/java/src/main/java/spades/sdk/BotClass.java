package spades.sdk;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;

/** What the SDK needs to know of an author's class. */
final class BotClass {
  private final Constructor<? extends Bot> constructor;
  private final boolean mayBidBlindNil;

  BotClass(Class<? extends Bot> type) throws CannotPlayException {
    try {
      // Runs the static initialisers now, off the clock.
      Class.forName(type.getName(), true, type.getClassLoader());
      constructor = type.getDeclaredConstructor();
      constructor.setAccessible(true);
      mayBidBlindNil = type.getMethod("blindNil", View.class).getDeclaringClass() != Bot.class;
    } catch (ReflectiveOperationException error) {
      throw new CannotPlayException(
          type.getName() + " needs a constructor without arguments; if nested, it must be static");
    }
  }

  boolean mayBidBlindNil() {
    return mayBidBlindNil;
  }

  Bot create() throws Throwable {
    try {
      return constructor.newInstance();
    } catch (InvocationTargetException wrapper) {
      throw wrapper.getCause();
    }
  }
}
