package dev.penstock.spring;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Refuses a mistyped property. Boot can do so too, but it prints the value, which for {@code
 * penstock.pasword} is the password.
 */
final class PropertyNames {
  private static final ConfigurationPropertyName ROOT =
      ConfigurationPropertyName.of(PenstockProperties.PREFIX);
  private static final ConfigurationPropertyName SETTINGS = ROOT.append("settings");

  /** For each property, whether it is a map. */
  private static final Map<ConfigurationPropertyName, Boolean> KNOWN = new LinkedHashMap<>();

  static {
    for (RecordComponent property : PenstockProperties.class.getRecordComponents()) {
      KNOWN.put(
          ROOT.append(DataObjectPropertyName.toDashedForm(property.getName())),
          property.getType() == Map.class);
    }
  }

  private PropertyNames() {}

  static void check(Environment environment) {
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      if (source instanceof IterableConfigurationPropertySource names) {
        boolean variables = source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
        for (ConfigurationPropertyName name : names.filter(ROOT::isAncestorOf)) {
          if (variables) {
            checkVariable(name);
          } else {
            checkProperty(name, source);
          }
        }
      }
    }
  }

  /** Unknown variables pass, as others make them too: Kubernetes does for a service's name. */
  private static void checkVariable(ConfigurationPropertyName name) {
    if (SETTINGS.isAncestorOf(name) && !SETTINGS.isParentOf(name)) {
      // The server would take statement.timeout for a setting of the application's own.
      throw new SettingsException(
          ("A variable gives %s, since Spring reads each underscore as a dot. Give the setting as"
                  + " a property, or as PENSTOCK_OPTIONS_OPTIONS=\"-c name=value\".")
              .formatted(name));
    }
  }

  private static void checkProperty(
      ConfigurationPropertyName name, ConfigurationPropertySource source) {
    Boolean isMap = KNOWN.get(name.chop(2));
    boolean hasKey = name.getNumberOfElements() > 2;
    if (isMap != null && isMap == hasKey) {
      return;
    }
    ConfigurationProperty property = source.getConfigurationProperty(name);
    if (property == null || (isMap != null && !hasKey && property.getValue().equals(""))) {
      return; // YAML's empty map
    }
    throw new SettingsException(
        "There is no property %s, which is given in %s. The properties are %s."
            .formatted(
                name,
                property.getOrigin(),
                KNOWN.entrySet().stream()
                    .map(known -> known.getKey() + (known.getValue() ? ".*" : ""))
                    .collect(joining(", "))));
  }
}
