package dev.penstock.internal.sql;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a text one statement at a time. It is no parser: it knows each statement's first tokens,
 * the depth of parentheses and the last few tokens, and so needs no stack.
 */
final class Scanner {
  /** A higher placeholder counts as this one, which no statement can fill. */
  private static final int PAST_LAST_PLACEHOLDER = 65_536;

  /** Keywords that a parenthesis may follow without being a call. */
  private static final Set<String> NOT_FUNCTIONS =
      Set.of(
          ("all and any array as by cast conflict else exists filter from having in join lateral"
                  + " materialized not on or over returning row select set some then union using"
                  + " values when where")
              .split(" "));

  /** Behind these, "delete" is a column and "update" is that or a row lock. */
  private static final Set<String> BEFORE_COLUMN_OR_LOCK =
      Set.of("select", "distinct", ",", "for", "key");

  private final Lexer lexer;
  private final Consumer<String> onFunction;
  private final BitSet placeholders = new BitSet();
  private boolean hasAmbiguousString;

  // The statement that is being read.
  private final List<String> head = new ArrayList<>(Commands.HEAD_LENGTH);
  private EnumSet<Effect> effects = EnumSet.noneOf(Effect.class);
  private int depth;
  private boolean inAtomicBody;
  private boolean hasString;
  private boolean namesMoney;
  private boolean namesTemporarySchema;
  private boolean createsTemporary;
  private boolean dropsOnCommit;

  /** The depth inside the last call of set_config, or 0 outside one. */
  private int setConfigDepth;

  /** The last token if it was a symbol or could be a keyword, and otherwise empty. */
  private String previous = "";

  /** The last token if it was a name that a parenthesis would make a call, and otherwise empty. */
  private String callee = "";

  Scanner(String text, boolean standardStrings, Consumer<String> onFunction) {
    lexer = new Lexer(text, standardStrings);
    this.onFunction = onFunction;
  }

  /** The placeholders met so far, by number. */
  BitSet placeholders() {
    return placeholders;
  }

  /** Whether a string met so far depends on {@code standard_conforming_strings}. */
  boolean hasAmbiguousString() {
    return hasAmbiguousString;
  }

  /** The next statement that is not empty, or null at the end. */
  @Nullable Statement next() {
    Token token = lexer.nextCode();
    while (lexer.is(';')) {
      token = lexer.nextCode();
    }
    if (token == Token.END) {
      return null;
    }
    reset();
    int start = lexer.start();
    int end = start;
    // A semicolon inside parentheses separates the actions of a rule.
    while (token != Token.END && !(lexer.is(';') && depth == 0 && !inAtomicBody)) {
      take(token);
      end = lexer.end();
      token = lexer.nextCode();
    }
    return new Statement(verb(), start, end, Collections.unmodifiableSet(allEffects()));
  }

  private void reset() {
    head.clear();
    effects = EnumSet.noneOf(Effect.class);
    depth = 0;
    inAtomicBody = false;
    hasString = false;
    namesMoney = false;
    namesTemporarySchema = false;
    createsTemporary = false;
    dropsOnCommit = false;
    setConfigDepth = 0;
    previous = "";
    callee = "";
  }

  private String verb() {
    return head.isEmpty() ? "" : head.get(0);
  }

  private Set<Effect> allEffects() {
    effects.addAll(Commands.effectsOf(head));
    if (namesMoney && hasString) {
      effects.add(Effect.UNSTABLE_LITERAL); // lc_monetary
    }
    if (namesTemporarySchema && effects.contains(Effect.CHANGES_SCHEMA)) {
      effects.addAll(Commands.TEMPORARY);
    }
    addIf(
        (createsTemporary || Commands.createsTemporary(head)) && !dropsOnCommit,
        Effect.NEEDS_SESSION);
    return effects;
  }

  private void take(Token token) {
    String value = token == Token.STRING ? Commands.STRING : lexer.value();
    boolean isName = token == Token.WORD || token == Token.QUOTED_NAME;
    // Behind a dot or AS, even a reserved word is a name.
    boolean isKeyword =
        token == Token.WORD && !previous.equals(".") && !(previous.equals("as") && isQuery());
    if (head.isEmpty() ? !lexer.is('(') : head.size() < Commands.HEAD_LENGTH) {
      head.add(head.isEmpty() && token != Token.WORD ? "" : value);
    }
    switch (token) {
      case STRING -> onString();
      case PLACEHOLDER -> onPlaceholder(value);
      case SYMBOL -> onSymbol();
      case WORD, QUOTED_NAME -> onName(value);
      default -> {}
    }
    if (isKeyword) {
      onKeyword(value);
    }
    boolean isSurelyName = previous.equals(".") || token == Token.QUOTED_NAME;
    boolean isCallable =
        isSurelyName || !(previous.equals("into") || NOT_FUNCTIONS.contains(value));
    callee = isName && isCallable ? value : "";
    previous = isKeyword || token == Token.SYMBOL ? value : "";
  }

  private boolean isQuery() {
    return Sql.isQueryVerb(verb());
  }

  private void onPlaceholder(String token) {
    if (!Commands.definesParameters(head)) {
      int number = 0;
      for (int i = 1; i < token.length(); i++) {
        number = Math.min(10 * number + token.charAt(i) - '0', PAST_LAST_PLACEHOLDER);
      }
      placeholders.set(number);
    }
  }

  private void onSymbol() {
    if (lexer.is('(')) {
      depth++;
      if (!callee.isEmpty()) {
        onFunction.accept(callee);
        setConfigDepth = callee.equals("set_config") ? depth : setConfigDepth;
        effects.addAll(callee.equals("set_config") ? ofSetConfig() : Commands.ofFunction(callee));
      }
    } else if (lexer.is(')') && depth > 0) {
      if (depth == setConfigDepth) {
        addIf(previous.equals("false"), Effect.NEEDS_SESSION); // its last argument is is_local
        setConfigDepth = 0;
      }
      depth--;
    }
  }

  private Set<Effect> ofSetConfig() {
    Lexer ahead = lexer.fork();
    String name = ahead.nextCode() == Token.STRING ? ahead.value() : null;
    ahead.nextCode();
    return name != null && ahead.is(',') ? Commands.ofSetting(name) : Commands.UNKNOWN_SETTING;
  }

  private void onName(String name) {
    namesMoney |= name.equals("money");
    namesTemporarySchema |= name.startsWith("pg_temp");
    if (name.equals("pg_settings")
        && (verb().equals("update") || effects.contains(Effect.WRITES))) {
      effects.addAll(Commands.UNKNOWN_SETTING);
    }
  }

  private void onString() {
    hasString = true;
    if (lexer.isAmbiguousString()) {
      hasAmbiguousString = true;
      effects.add(Effect.UNSTABLE_LITERAL);
    }
    if (verb().equals("do") && Commands.mayDefine(lexer.value())) {
      effects.add(Effect.CHANGES_SCHEMA);
    } else if (isQuery()
        && !effects.contains(Effect.UNSTABLE_LITERAL)
        && Literals.isUnstable(lexer.value(), typeOfLiteral())) {
      effects.add(Effect.UNSTABLE_LITERAL);
    }
  }

  /** The type in {@code type 'literal'} or {@code 'literal'::type}, or else any other word. */
  private String typeOfLiteral() {
    Lexer ahead = lexer.fork();
    // In date '2024-01-01'::text the literal is a date, and likewise behind timestamp(0).
    boolean mayBeTyped = Literals.mayEndUnstableType(previous) || !callee.isEmpty();
    return !mayBeTyped && skip(ahead, ':') && skip(ahead, ':') ? nextWord(ahead) : previous;
  }

  private static boolean skip(Lexer ahead, char symbol) {
    ahead.nextCode();
    return ahead.is(symbol);
  }

  private void onKeyword(String word) {
    switch (word) {
      case "insert", "update", "delete", "merge" -> onWriteVerb(word);
      case "into" -> onInto();
      case "drop" -> dropsOnCommit |= previous.equals("commit");
      case "returning" -> addIf(depth == 0, Effect.RETURNING);
      case "from", "to" -> onCopyDirection(word);
      case "create", "execute" -> onExplained(word);
      case "concurrently" -> addIf(!verb().equals("refresh"), Effect.COMMITS_ITSELF);
      case "atomic" ->
          inAtomicBody |= previous.equals("begin") && depth == 0 && Commands.createsRoutine(head);
      // The END of a CASE never starts a statement, and that of the body always does.
      case "end" -> inAtomicBody &= !previous.equals(";") && !previous.equals("atomic");
      default -> {}
    }
  }

  /** These words are not reserved, so only what stands around one makes it a verb. */
  private void onWriteVerb(String word) {
    boolean mayHoldWrite =
        verb().equals("with") || verb().equals("explain") || verb().equals("copy");
    if (!mayHoldWrite || BEFORE_COLUMN_OR_LOCK.contains(previous)) {
      return;
    }
    Lexer ahead = lexer.fork();
    Token next = ahead.nextCode();
    String following = next == Token.WORD ? ahead.value() : "";
    addIf(
        switch (word) {
          case "update" -> isFollowedBySet(ahead, next);
          case "delete" -> following.equals("from");
          default -> following.equals("into");
        },
        Effect.WRITES);
  }

  /** Whether the tokens from here are an UPDATE's table, with any alias, and then SET. */
  private static boolean isFollowedBySet(Lexer ahead, Token first) {
    Token token = first;
    for (int i = 0; i < Commands.HEAD_LENGTH && token != Token.END; i++) {
      if (token == Token.WORD && ahead.value().equals("set")) {
        return true;
      }
      token = ahead.nextCode();
    }
    return false;
  }

  /** SELECT INTO creates a table. */
  private void onInto() {
    if (previous.equals("insert") || previous.equals("merge") || !isQueryOrExplain()) {
      return;
    }
    Lexer ahead = lexer.fork();
    String word = nextWord(ahead);
    word = word.equals("local") || word.equals("global") ? nextWord(ahead) : word;
    // In "into temp from t", temp is the name of a permanent table.
    Token next = ahead.nextCode();
    boolean isNamed =
        next == Token.QUOTED_NAME || (next == Token.WORD && !ahead.value().equals("from"));
    boolean isTemporary = isNamed && (word.equals("temp") || word.equals("temporary"));
    createsTemporary |= isTemporary;
    effects.addAll(isTemporary ? Commands.TEMPORARY : Set.of(Effect.WRITES, Effect.CHANGES_SCHEMA));
  }

  private boolean isQueryOrExplain() {
    return isQuery() || verb().equals("explain");
  }

  private void onCopyDirection(String direction) {
    boolean isOperator = previous.equals("distinct") || previous.equals("similar");
    if (depth > 0 || !verb().equals("copy") || isOperator) {
      return;
    }
    // The server takes either word for the client, in both directions.
    String target = nextWord(lexer.fork());
    boolean isClient = target.equals("stdin") || target.equals("stdout");
    if (direction.equals("from")) {
      effects.add(Effect.WRITES);
      addIf(isClient, Effect.COPIES_IN);
    } else {
      effects.add(isClient ? Effect.COPIES_OUT : Effect.ESCAPES_ROLLBACK);
    }
  }

  /** EXPLAIN ANALYZE runs what it explains. */
  private void onExplained(String word) {
    if (verb().equals("explain")) {
      effects.add(Effect.WRITES);
      if (word.equals("create")) {
        effects.add(Effect.CHANGES_SCHEMA);
        effects.addAll(Commands.TEMPORARY);
      }
    }
  }

  private static String nextWord(Lexer ahead) {
    return ahead.nextCode() == Token.WORD ? ahead.value() : "";
  }

  private void addIf(boolean condition, Effect effect) {
    if (condition) {
      effects.add(effect);
    }
  }
}
