import java.awt.GridLayout;
import java.nio.file.*;
import javax.swing.*;

/** A form and a menu bar in Swing. It appends what it receives to events.jsonl, in its working folder. */
public class Form {
  static void report(String json) {
    try {
      Files.writeString(Path.of("events.jsonl"), json + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    } catch (java.io.IOException cause) {
      throw new java.io.UncheckedIOException(cause);
    }
  }

  static JMenu menu(String path, String name, String... labels) {
    var menu = new JMenu(name);
    for (var label : labels) menu.add(label).addActionListener(e -> report("\"" + path + name + "/" + label + "\""));
    return menu;
  }

  static void show() {
    var bar = new JMenuBar();
    bar.add(menu("", "File", "Open", "Quit"));
    var format = bar.add(menu("", "Format"));
    format.add(menu("Format/", "Rows", "Height...", "Hide"));
    format.add(menu("Format/", "Columns", "Width...", "Hide"));

    var name = new JTextField(20);
    var colour = new JComboBox<>(new String[] {"Red", "Green", "Blue"});
    var count = new JSpinner();
    var gift = new JCheckBox("Gift wrap");
    var large = new JRadioButton("Large");
    var save = new JButton("Save");
    var locked = new JButton("Locked");
    locked.setEnabled(false);
    save.addActionListener(e -> report(String.format("[\"%s\", \"%s\", %s, %s, %s]",
        name.getText(), colour.getSelectedItem(), count.getValue(), gift.isSelected(), large.isSelected())));
    var form = new JPanel(new GridLayout(0, 2, 8, 8));
    for (var part : new JComponent[] {
      new JLabel("Name:"), name, new JLabel("Colour:"), colour, new JLabel("Count:"), count, gift, large, save, locked
    }) form.add(part);

    var window = new JFrame("Form");
    window.setJMenuBar(bar);
    window.add(new JPanel() {{ add(form); }});
    window.setDefaultCloseOperation(JFrame.EXIT_ON_CLOSE);
    window.pack();
    window.setVisible(true);
  }

  public static void main(String[] arguments) {
    SwingUtilities.invokeLater(Form::show);
  }
}
